database: {existingSecret: postgres}
store: {url: "s3://bucket"}
