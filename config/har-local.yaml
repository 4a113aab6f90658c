# An overlay on config/har.yaml, for a copy of the archive that is not the official file byte for byte.
studies:
  sitting-standing: &local
    table:
      source: data/har/human+activity+recognition+using+smartphones.zip
      sha256: null
  sitting-standing-paired: *local
  upstairs-downstairs: *local
  upstairs-downstairs-paired: *local
  walking-upstairs: *local
  walking-upstairs-paired: *local
