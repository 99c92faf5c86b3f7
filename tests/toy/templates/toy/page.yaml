pitch: Can a system tell a shouted text from a calm one?
floors: {baselines: [prior], by: []}
