# An overlay on config/ham10000.yaml, for files that you already have. A mirror's URLs work here too.
# The table keeps its pinned MD5. A list is replaced whole, so pin an archive with {source: ..., md5: ...}.
studies:
  ham10000:
    table:
      source: data/ham10000/HAM10000_metadata.csv
    images:
      sources:
        - data/ham10000/HAM10000_images_part_1.zip
        - data/ham10000/HAM10000_images_part_2.zip
