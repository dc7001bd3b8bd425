from models_py.comparison.strategies import leave_one_out

LABEL = "Ensemble"
DESCRIPTION = "The mean risk from the other sites' own models, bar any that overlap."
AVERAGES_SITES = True

training_sets = leave_one_out.training_sets
