"""Training across sites whose rows never meet. docs/federation.md gives the method.

A `site.Participant` holds one hospital's rows and answers named steps, each through `gate.Gate`.
`server.train` knows only a `server.Transport`, which asks all sites one step.
"""
