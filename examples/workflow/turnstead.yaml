# A stored component runs in one of these. With no settings, it is the usual sandbox.
sandboxes:
  default: {}
