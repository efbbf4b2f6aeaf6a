# A save carries one page.
version: 1
engine: "5.7"
classes:
  StashComponent:
    rpcs:
      - name: ServerSaveStash
        params: [{name: Items, type: array<SavedItem>, max_items: 14}]
