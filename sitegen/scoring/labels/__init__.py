"""Which cases to label next, and what people's labels come to."""
