import pytest


@pytest.mark.slow
def test_the_fast_models_answer_and_decline_here_and_in_a_process(fast_models, vault, write, cli):
    vault.add(write("a.txt", "Bikes go in the yard. The boiler is serviced by Warmhaus."))
    vault.add(write("b.txt", "Parking permits are issued at the front desk."))

    assert "Warmhaus" in vault.ask("Who services the boiler?").text
    assert vault.ask("Who insures the boiler against floods?").status == "not_found"
    [answer] = cli("ask", "docs", "Where are parking permits issued?", "--json").records
    assert answer["citations"][0]["document"] == "b.txt"
