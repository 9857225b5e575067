from deepthink.agent.proxy.flattening import flattened


def test_a_result_goes_with_its_own_call_where_ids_repeat():
    def turn(name, result):
        call = {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": "0", "name": name, "arguments": {}}],
        }
        return [call, {"role": "tool", "content": result, "tool_call_id": "0"}]

    (only,) = flattened([{"role": "user", "content": "Go"}, *turn("weather", "Rain"), *turn("clock", "Noon")])
    assert sorted(("Noon", "clock", "Rain", "weather"), key=only["content"].index)[::2] == [
        "weather",
        "clock",
    ]
