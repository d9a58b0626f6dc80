"""The workflow's figures. Each is one function of the tables that it is given."""
