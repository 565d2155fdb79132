import pytest

from tests.benchmarks.recall_quality import FLOOR, LANGUAGES, answered


@pytest.mark.parametrize("language", LANGUAGES)
def test_recall_is_at_least_as_good_as_stemmed_bm25(sandbox, language):
    questions, hits = answered(language, sandbox.app)
    assert len(hits["product"]) >= len(hits[FLOOR]) > len(questions) / 2
