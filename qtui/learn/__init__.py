"""How an agent learns, and how well it has."""
