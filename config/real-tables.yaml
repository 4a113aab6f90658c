# Public tables whose leaks are known. Put the files under data/; docs/results.md credits each.
studies:
  parkinsons:
    description: Little et al. 2007, UCI 174, CC BY 4.0
    table: data/tables/parkinsons.data
    target: status
    group: {column: name, pattern: 'S\d+'}
    models: [forest]
  parkinsons_updrs:
    description: Tsanas and Little 2009, UCI 189, CC BY 4.0
    table: data/tables/parkinsons_updrs.data
    target: total_UPDRS
    group: "subject#"
    suspect: motor_UPDRS
    models: &quick [{model: forest, params: {n_estimators: 30}}]
  egsingle:
    description: R package mlmRev, GPL
    table: data/tables/egsingle.csv
    target: math
    group: [schoolid, childid]
    models: *quick
  bank:
    description: Moro, Rita and Cortez 2014, UCI 222, CC BY 4.0
    table: data/tables/bank.csv
    target: y
    suspect: duration
    metrics: [roc_auc]
    models: [forest]
  heart:
    description: A Kaggle copy of UCI Heart Disease (Janosi et al.)
    table: data/tables/heart.csv
    target: target
    metrics: [roc_auc]
    models: [forest]
  bike_hour:
    description: Fanaee-T and Gama 2013, UCI 275
    table: data/tables/bike_hour.csv
    target: cnt
    time: dteday
    models: *quick
  eeg-eye-state:
    description: Roesler, UCI 264
    table: data/tables/eeg-eye-state.csv
    target: class
    time: "@row"
    models: *quick
  penguins:
    description: Horst, Hill and Gorman, CC0
    table: data/tables/penguins.csv
    target: species
    models: [forest]
  dermamnist:
    description: The split from Abhishek, Jain and Hamarneh 2025, on HAM10000 (CC BY-NC 4.0)
    table: {source: data/ham10000, loader: "dermamnist:load"}
    target: dx
    group: lesion_id
    split: split
    images:
      column: image_id
      sources: [data/ham10000/HAM10000_images_part_1.zip, data/ham10000/HAM10000_images_part_2.zip]
      duplicates: ignore
    models: [nearest]
