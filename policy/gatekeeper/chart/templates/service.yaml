apiVersion: v1
kind: Service
metadata:
  name: rayward-gatekeeper
  namespace: {{ .Release.Namespace }}
  labels: {{- include "rayward.labels" . | nindent 4 }}
spec:
  selector: {{- include "rayward.selector" . | nindent 4 }}
  ports:
    - { name: https, port: {{ .Values.provider.port }}, targetPort: https }
