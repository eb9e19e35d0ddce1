from tests.standins.llm_desk import desk, open_desk  # noqa: F401
