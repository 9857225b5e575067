"""Running a model's programs under WebAssembly, with no files, network or environment."""
