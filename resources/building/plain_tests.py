"""Runs test files where there is no pytest: their TestCases, and the test functions that need no fixture."""

import importlib
import os
import sys
import unittest


def tests_in(path: str) -> unittest.TestSuite:
    sys.path.append(os.path.dirname(path))  # noqa: PTH120
    module = importlib.import_module(path[: -len(".py")].replace("/", "."))
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    for name, value in vars(module).items():
        is_own = getattr(value, "__module__", None) == module.__name__
        if is_own and name.startswith("Test") and not hasattr(value, "assertEqual"):
            sys.exit("They need pytest.")
        if is_own and name.startswith("test") and hasattr(value, "__code__"):
            # 0x80 marks a coroutine, which would pass without being run.
            if value.__code__.co_argcount or value.__code__.co_flags & 0x80:
                sys.exit("They need pytest.")
            suite.addTest(unittest.FunctionTestCase(value))
    return suite


def main(paths: "list[str]") -> None:
    sys.path.append("src")
    result = unittest.TextTestRunner(buffer=True).run(unittest.TestSuite(map(tests_in, paths)))
    sys.exit(not (result.testsRun and result.wasSuccessful()))
