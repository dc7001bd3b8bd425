"""The federation between real hospitals: a coordinator's SuperLink, and a SuperNode at each.

The two roles are Flower's, but not the programs. Flower's node runs the code that its server
sends, so these carry only data, over gRPC.
"""

import os

# gRPC reads this as it is imported. Its own lines would alarm at each ordinary end of a connection.
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
