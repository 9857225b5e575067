"""The toolbox as another program's model uses it: sessions, long jobs, and that program's model as ours."""

KIND = "mcp"
