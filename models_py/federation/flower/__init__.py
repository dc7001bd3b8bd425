"""The federation's protocol between real hospitals, carried by Flower's Fleet API.

Flower's own launchers send the server's code to the nodes and start a process for each message.
Here its SuperLink and its SuperNode connection run inside Wardhouse, and carry only data.
"""

import logging
import os

from models_py.base.extras import require_modules

# Flower reads the first of these as it is imported.
SWITCHES = {
    "FLWR_TELEMETRY_ENABLED": "0",
    "FLWR_DISABLE_UPDATE_CHECK": "1",
    "FLWR_DISABLE_RUNTIME_DEPENDENCY_INSTALLATION": "1",
}
os.environ.update(SWITCHES)
logging.getLogger("flwr").disabled = True  # it logs every poll

require_modules("Federation between hospitals", "flwr")
