- insert:
    - id: aus
      name: aus-dsh
