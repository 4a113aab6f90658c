# UCI HAR (Anguita, Ghio, Oneto, Parra and Reyes-Ortiz 2013): three pairs of activities, under the published
# kfold protocol and under the paired design. To use a file that you have, save it as resources/downloads/har.zip.
studies:
  sitting-standing: &kfold
    table:
      source: https://archive.ics.uci.edu/static/public/240/human+activity+recognition+using+smartphones.zip
      name: har.zip
      sha256: c00b803081a5c797cd5e4b83700a9810b38d53d9d84e01917e090e1fdbc81031
      loader: har:load
    target: activity
    group: subject
    where: {activity: [SITTING, STANDING]}
    models: [linear]
    metrics: [balanced_accuracy]
    design: kfold
  sitting-standing-paired:
    <<: *kfold
    design: paired

  upstairs-downstairs: &stairs
    <<: *kfold
    where: {activity: [WALKING_UPSTAIRS, WALKING_DOWNSTAIRS]}
  upstairs-downstairs-paired:
    <<: *stairs
    design: paired

  walking-upstairs: &walking
    <<: *kfold
    where: {activity: [WALKING, WALKING_UPSTAIRS]}
  walking-upstairs-paired:
    <<: *walking
    design: paired
