"""Is this study fit to publish? Each check returns findings and changes nothing."""
