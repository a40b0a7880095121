repo:
  namespace: timemory
  api: v2.0
