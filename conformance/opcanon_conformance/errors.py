class UserError(Exception):
    """Wrong use or bad input. The command line prints the message alone and exits with status 2."""
