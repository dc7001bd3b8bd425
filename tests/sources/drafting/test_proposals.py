import pytest

from models_py.base.seeds import read_rows
from models_py.sources.drafting.names import LANGUAGES, match_name
from models_py.sources.drafting.proposal import propose
from models_py.sources.drafting.vocabulary import HERE, concepts, word_lists

NAMES = read_rows(HERE / "names.csv")


def test_the_word_lists_name_only_real_concepts():
    named = {row["concept"] for row in NAMES} | {*word_lists()["need_a_stated_unit"].split()}
    scopes = {scope for group in word_lists()["neutral"] for scope in group["for"].split()}
    categories = {concept.category for concept in concepts().values()}
    assert (named | scopes) - concepts().keys() - categories == {"any"}
    assert all(None not in row and None not in row.values() for row in NAMES)


def test_each_name_finds_its_concept_and_only_shares_and_counts_have_one_in_common():
    shared = set()
    for row in NAMES:
        concept = concepts()[row["concept"]]
        for name in filter(None, "|".join(row[language] for language in LANGUAGES).split("|")):
            matches = match_name(name, concept.kind)
            assert concept.name in [match.concept for match in matches], name
            if len(matches) > 1 and not name.startswith("?"):
                shared.add(concept.name)
    assert shared == {"neutrophils", "neutrophil_count", "lymphocytes", "lymphocyte_count"}


@pytest.mark.parametrize(
    ("label", "median", "stated", "concept", "unit"),
    [
        ("HeartRate", 85, None, "heart_rate", "/min"),
        ("Kreatinin im Serum", 95, None, "creatinine", "umol/l"),
        ("Créatinine (µmol/L)", 95, None, "creatinine", "µmol/L"),
        ("2160-0", 1.1, None, "creatinine", "mg/dL"),
        ("Bloeddruk systolisch", 120, "mmHg", "sbp", "mmHg"),
        ("temp_f", 98.6, None, "temperature", "f"),
        ("Glycémie", 1.3, "g/L", "glucose", "g/L"),
        ("FiO2", 0.4, None, "fio2", "fraction"),
        ("Natrium BGA", 139, "mmol/l", "sodium_gas", "mmol/l"),
        ("Lymphozyten", 1.1, "/nl", "lymphocyte_count", "/nl"),
        ("Lymphozyten", 12, "%", "lymphocytes", "%"),
        ("Harnstoff", 45, "mg/dl", "bun", "mg/dlurea"),
        ("Urea nitrogen", 45, "mg/dl", "bun", "mg/dl"),
        ("Base excess", -2, None, "base_excess", "mmol/L"),
        ("RASS", -1, "Punkte", "rass", "points"),
    ],
)
def test_sure_proposals(label, median, stated, concept, unit):
    proposal = propose(label, median, stated)
    assert (proposal.concept, proposal.unit.unit, proposal.doubt) == (concept, unit, "")


@pytest.mark.parametrize(
    ("label", "median", "stated", "reason"),
    [
        ("Hb", 8.2, None, "g/dL or mmol/l"),
        ("Hb", 7.2, None, "nearly g/dL"),
        ("CRP", 9, None, "mg/L or mg/dl"),
        ("Glucose", 7.1, "mg/dL", "says mg/dL, but the median 7.1 fits mmol/l"),
        ("Urée", 0.4, "g/L", "no known unit"),
        ("RR", 120, None, "no known unit"),
        ("Troponin", 0.05, "ng/mL", "troponin_i"),
        ("Eosinophils", 0.1, None, "no unit is stated"),
        ("Noradrenalin", 5, "ml/h", "not a usual dose"),
        ("Noradrenalin", 0.1, None, "no unit is stated"),
        ("Pulse pressure", 65, None, "part of the name"),
        ("Kreatinnim", 1.0, None, "similar"),
    ],
)
def test_unsure_proposals_say_why(label, median, stated, reason):
    assert reason in propose(label, median, stated).doubt


@pytest.mark.parametrize(
    "label",
    ["Natrium Urin", "Glucose CSF", "HR alarm", "SpO2 target", "Skin temp", "Vitamin K", "", "%"],
)
def test_lookalikes_get_no_concept(label):
    assert propose(label, 100) is None
