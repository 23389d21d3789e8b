apiVersion: v2
name: diag
description: An agent that diagnoses every MapReduce, Hive and Spark job on YARN
type: application
# helm package --version and --app-version set these for a release.
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.25.0-0"
