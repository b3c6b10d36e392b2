repo:
  namespace: tilemul
  api: v2.0
