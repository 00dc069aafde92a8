"""The transports that carry the agent's messages out of the guest."""
