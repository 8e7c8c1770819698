# With invalid settings nothing could be checked, so they stop the release before they reach a Constraint.
apiVersion: batch/v1
kind: Job
metadata:
  name: rayward-check-settings
  namespace: {{ .Release.Namespace }}
  labels: {{- include "rayward.labels" . | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 0
  template:
    spec:
      {{- include "rayward.pod" . | nindent 6 }}
      restartPolicy: Never
      containers:
        - name: check
          {{- include "rayward.container" . | nindent 10 }}
          args:
            - {{ printf "--check-settings=%s" (include "rayward.settings" .) | toJson }}
