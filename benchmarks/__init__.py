"""Speed and error rates, each beside a peer or a stated target."""
