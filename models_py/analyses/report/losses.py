"""The transfers that the report and the terminal lead with, and what each loss says."""

from models_py.analyses.report.tables import Estimate, ResultRow
from models_py.comparison.contrasts import SITE_LOSS

MOST_LEADING = 12
# A loss of AUROC that could change the choice of a model.
NOTABLE_LOSS = 0.02


def leading_rows(rows: list[ResultRow]) -> list[ResultRow]:
    """Those with a loss due to the site. Of many, only the models of all other sites together."""
    with_loss = [row for row in rows if row.models_with([SITE_LOSS])]
    together = [row for row in with_loss if "leave_one_out" in row.strategies]
    return together if together and len(with_loss) > MOST_LEADING else with_loss


def verdict(site_loss: Estimate) -> str:
    if site_loss.low > 0:
        return "Worse for coming from elsewhere"
    if site_loss.high < 0:
        return "Better for coming from elsewhere"
    return "Little or nothing is lost" if site_loss.high < NOTABLE_LOSS else "Not settled"
