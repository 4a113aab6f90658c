# HAM10000 (Tschandl, Rosendahl and Kittler 2018; CC BY-NC 4.0), pinned to Harvard Dataverse,
# doi:10.7910/DVN/DBW86T, version 4.0. The images are a download of 2.8 GB.
studies:
  ham10000:
    description: Dermatoscopic images, in which many lesions were photographed more than once.
    table:
      # Without format=original, Dataverse serves a converted file that fails the digest.
      source: https://dataverse.harvard.edu/api/access/datafile/4338392?format=original
      name: HAM10000_metadata.csv
      md5: 8f85fb1aa29d80a2797247e434deb79d
    target: dx
    group: lesion_id
    images:
      column: image_id
      # The groups stay as published. Groups recovered from the images are priced beside them.
      duplicates: compare
      sources:
        - source: https://dataverse.harvard.edu/api/access/datafile/3172585
          name: HAM10000_images_part_1.zip
          md5: 4639bfa73ab251610530a97c898e6e46
        - source: https://dataverse.harvard.edu/api/access/datafile/3172584
          name: HAM10000_images_part_2.zip
          md5: da43d6cc50f6613013be07e8986b384b
    models: [cnn]
    design: paired
    seeds: [0, 1, 2]
