parameters:
  password: correct-horse
parameter_defaults:
  region: north
