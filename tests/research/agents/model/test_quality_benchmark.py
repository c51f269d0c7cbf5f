import pytest

from benchmarks.quality import model_tasks
from tests.standins.model import ModelServer
from tests.standins.model_scripts import good_model


@pytest.mark.data
async def test_any_named_model_can_be_measured(data, monkeypatch, capsys):
    guesses = {"scifact": "support", "pubmedqa": "yes", "cochrane": "no such label"}

    def script(call):
        return {"answer": guesses[call.task]} if call.task in guesses else good_model(call)

    with ModelServer(script) as server:
        for name, value in server.environment().items():
            monkeypatch.setenv(name, value)
        await model_tasks.report(data, "openai-chat:local-model", limit=2)
    table = capsys.readouterr().out
    assert "SciFact, accuracy (2 items, 0 failed" in table
    assert "PubMedQA, accuracy (2 items, 0 failed" in table
    assert "Cochrane conclusions, accuracy (2 items, 2 failed" in table
    assert "Precision@10" in table
