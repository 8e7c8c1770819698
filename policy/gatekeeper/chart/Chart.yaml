apiVersion: v2
name: rayward-gatekeeper
description: Checks KubeRay resources at admission, as an External Data provider for Gatekeeper
type: application
version: 0.1.0
appVersion: v0.1.0
keywords: [ray, kuberay, gatekeeper, admission]
