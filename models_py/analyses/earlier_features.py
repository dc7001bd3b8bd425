"""A task's own features at other minutes, from the SQL that built them."""

import re

import pandas as pd

from models_py.base.quoting import quoted_relation
from models_py.comparison.reading import ROW_KEY
from models_py.warehouse.audit.recipe import load_recipe
from models_py.warehouse.store import Store


def features_before(store: Store, task: str, moments: pd.DataFrame) -> pd.DataFrame:
    """The features at `moments` (one site's stay_id and prediction_minute), in their order.

    The models between the cohort and the features run again, on a cohort of these moments.
    """
    recipe = load_recipe(store, task)
    with store.reading([recipe.cohort, recipe.features]) as connection:
        connection.register("moments_asked", moments[ROW_KEY])
        connection.execute("set variable site = ?", [moments["site"].iloc[0]])
        connection.execute(f"""
            create temp table earlier_0 as
            select cohort.* replace (moments_asked.prediction_minute::integer as prediction_minute)
            from {quoted_relation(recipe.cohort)} as cohort
            join moments_asked using (site, stay_id)""")
        standing_in = {recipe.cohort: "earlier_0"}
        for name, built in recipe.queries.items():
            query = built
            # dbt writes a table with its database before it: "warehouse"."cohorts"."task".
            for relation, table in standing_in.items():
                query = re.sub(r'("[^"]+"\.)?' + re.escape(quoted_relation(relation)), table, query)
            # A model that reads no stand-in would give the rows that it has.
            if query != built or name == recipe.features:
                standing_in[name] = f"earlier_{len(standing_in)}"
                connection.execute(f"create temp table {standing_in[name]} as {query}")
        features = connection.sql(f"from {standing_in[recipe.features]}").df()
    return moments[ROW_KEY].merge(features.drop_duplicates(ROW_KEY), on=ROW_KEY)
