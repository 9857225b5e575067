"""A question put to the reasoning engine, and a program put to the sandbox."""

from typing import Annotated, Any

from pydantic import Field

from deepthink.agent.tools.bench import Bench
from deepthink.engine.reasoning.functions import code_tool
from deepthink.engine.reasoning.options import ReasoningOptions, StrategyName, TypeName
from deepthink.engine.registry import Tool, ToolResult


def tools(bench: Bench) -> list[Tool]:
    async def deepthink_reason(
        prompt: str,
        type: TypeName | None = None,
        depth: Annotated[int, Field(ge=0, le=3)] | None = None,
        enableCode: bool | None = None,
        strategy: StrategyName | None = None,
        checks: Annotated[int, Field(ge=0, le=3)] | None = None,
        json_schema: dict[str, Any] | None = None,
    ) -> ToolResult:
        """Reason out a hard question, or give JSON to a schema. It sees only the prompt. With a `type` it
        gives just that value. `enableCode` lets it compute, and `checks` has the answer checked.
        """
        from deepthink.engine.reasoning.answers import shown
        from deepthink.engine.reasoning.messages import as_messages
        from deepthink.engine.reasoning.reasoning import Reasoning

        options = ReasoningOptions.checked(
            type=type,
            depth=depth,
            code=enableCode,
            strategy=strategy,
            checks=checks,
            json_schema=json_schema,
            lessons=False,
        )
        messages = as_messages(prompt)
        reasoning = Reasoning(bench.engine, messages, options, model=bench.model, report=bench.report)
        reasoning.run.bind_to(bench.run)
        result = await reasoning.go()
        if reasoning.failure:
            raise reasoning.failure
        is_told = result.checked != "unchecked" and not reasoning.thinking.form.name
        return ToolResult(ok=True, text=shown(result.answer) + f"\n\n{result.how}" * is_told)

    return [Tool(deepthink_reason, "read"), code_tool(bench.engine.sandbox, bench.report)]
