"""How much a patient's risk owes to the luck of the training sample (Riley and Collins 2023)."""
