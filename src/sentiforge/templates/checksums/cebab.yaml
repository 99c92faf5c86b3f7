# SHA-256 of the file read from CEBaBing/CEBaB at its pinned commit.
CEBaB-v1.1.zip: "afe8ebcb5d18f33297512cd5c7e05f1590b82fb0683367042454c3eda7d5c6ae"
