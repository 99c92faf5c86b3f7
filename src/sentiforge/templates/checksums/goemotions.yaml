# SHA-256 of the file read from google-research/google-research.
goemotions/data/train.tsv: "1c254a142be5c00e80d819b9ae1bbd36d94b2eeb8f4b1271846508d57e57d9c5"
