apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: rayward-gatekeeper
  namespace: {{ .Release.Namespace }}
  labels: {{- include "rayward.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- include "rayward.selector" . | nindent 6 }}
