"""Ways to train on several sites so that the model holds up at a further one."""
