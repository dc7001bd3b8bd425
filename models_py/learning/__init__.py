"""Everything that is learnt or chosen. It is handed training rows, and can reach no others."""

import os

# XGBoost's idle threads otherwise spin, which on a busy machine starves those with work to do.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
