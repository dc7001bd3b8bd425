"""The numbers behind the report's curves. They take far less time than the drawing."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from models_py.analyses.report.curves import Curve, drawn_keys, resampled_rows
from models_py.analyses.report.net_benefit import net_benefits
from models_py.analyses.report.smooth_calibration import smooth_calibration
from models_py.analyses.report.steps import RiskBands, ranking_steps, steps
from models_py.comparison.intervals import is_cross_fitted
from models_py.comparison.predictions import Key, stacked
from models_py.comparison.result import Result

PERCENTS = np.arange(1, 51) / 100


@dataclass(frozen=True)
class CurveTables:
    curves: list[Curve]  # of the results that are large enough to draw
    net_benefits: dict[Key, pd.DataFrame]  # of the smaller ones too

    @classmethod
    def of(cls, result: Result) -> "CurveTables":
        curves, benefits = [], {}
        for _, at_site in groupby(drawn_keys(result), lambda key: key.test_site):
            for key, scored, bootstrap in resampled_rows(result, list(at_site)):
                rows = scored.table
                risks = steps(rows)
                ranking = ranking_steps(rows) if risks and is_cross_fitted(rows) else risks
                edges = risks.edges if risks else np.empty(0)
                benefits[key] = net_benefits(scored, bootstrap, np.union1d(PERCENTS, edges))
                if risks and ranking:
                    curve = Curve(
                        key=key,
                        risks=risks,
                        ranking=ranking,
                        calibration=smooth_calibration(scored, bootstrap, len(risks.floor)),
                        # Any other threshold could part a few patients from a band.
                        net_benefit=benefits[key][benefits[key]["threshold"].isin(edges)],
                    )
                    curves.append(curve)
        return cls(curves=curves, net_benefits=benefits)

    def calibration(self) -> pd.DataFrame:
        return stacked({curve.key: curve.calibration for curve in self.curves})

    def risks_by_outcome(self) -> pd.DataFrame:
        return stacked({curve.key: _shares(curve.risks) for curve in self.curves})

    def decision_curve(self) -> pd.DataFrame:
        return stacked(self.net_benefits)


def _shares(bands: RiskBands) -> pd.DataFrame:
    columns = {
        "risk_from": bands.floor,
        "risk_to": np.r_[1, bands.floor[:-1]],
        "share_of_events": bands.events / bands.events.sum(),
        "share_of_non_events": bands.non_events / bands.non_events.sum(),
    }
    return pd.DataFrame(columns)[::-1]
