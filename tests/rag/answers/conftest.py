import pytest

from rag import Library
from rag.sample import SAMPLE_DOCS

SURVEY = """# Artificial Intelligence Survey

## Method

We asked 400 engineers in twelve countries to fill in a form. The form was sent out by post.

## Findings

We found that 62 percent of engineers use neural networks at work. The office plants were watered.

## Conclusion

Overall, engineers trust neural
networks less than their managers do.
"""
FILES = {
    "survey.md": SURVEY,
    "Q3-report.txt": "Revenue grew by a tenth. Churn fell to 3 percent in the third quarter.",
    "Q2-report.txt": "Revenue was flat all spring. Churn rose to 5 percent in the second quarter.",
    "bridge-proposal.txt": "We offer to build the footbridge for two million euros.",
    "budget.txt": "The proposal needs three welders. A neural networkshop is not planned.",
}


@pytest.fixture(scope="session")
def shelves(tmp_path_factory):
    """Two vaults that no test changes."""
    folder = tmp_path_factory.mktemp("shelves")
    with Library(folder / "home", llm_model=None, llm_provider=None, co_api_key=None) as library:
        library.vault("sample", create=True).add(SAMPLE_DOCS)
        team = library.vault("team", create=True)
        for name, text in FILES.items():
            (folder / name).write_text(text)
        with team.batch():
            team.add(*(folder / name for name in FILES))
            khan = {"author": "Ahmed Khan", "author_id": "U1"}
            team.annotate("Neural Networks are overrated here.", document="survey.md", **khan)
            team.annotate("We must anonymise personal data to comply with the GDPR.", **khan)
            team.annotate("The welders are booked.", author="Ahmed Ali", document="budget.txt")
            team.annotate("Data privacy training is overdue.", author="Bo")
        yield library


@pytest.fixture
def team(shelves):
    return shelves.vault("team")


@pytest.fixture
def sample(shelves):
    return shelves.vault("sample")
