"""How right a consensus probably is, and what to collect next."""
