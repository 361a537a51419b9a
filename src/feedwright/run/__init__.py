"""What runs when. Runners hold no rules of their own: they call the services."""
