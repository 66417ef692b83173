from orgbrief.context.session import Session


def test_each_agent_has_its_own_claims_and_allowance():
    assert Session("one").claim(["a", "b"], cost=5) == {"a", "b"}
    assert Session("one").claim(["b", "c"], cost=2) == {"c"}
    assert Session("one", "helper").claim(["a"]) == {"a"}
    assert (Session("one").spent(), Session("one", "helper").spent()) == (7, 0)


def test_withdrawn_attempt_counts_for_nothing_even_if_it_goes_on():
    lost = Session("one")
    lost.claim(["early"], cost=1)
    lost.withdraw()
    lost.claim(["late"], cost=1)
    again = lost.another_attempt()
    assert again.claim(["early", "late"]) == {"early", "late"}
    assert (again.claim(["early"]), again.spent()) == (set(), 0)
