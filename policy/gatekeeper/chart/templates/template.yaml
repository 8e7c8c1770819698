apiVersion: templates.gatekeeper.sh/v1
kind: ConstraintTemplate
metadata:
  name: rayward
  labels: {{- include "rayward.labels" . | nindent 4 }}
spec:
  crd:
    spec:
      names: { kind: Rayward }
      validation:
        openAPIV3Schema:
          type: object
          required: [severity, settings]
          properties:
            severity:
              description: Which of the policy's lines this Constraint reports.
              type: string
              enum: [error, warning]
            settings:
              description: The policy's settings. They must be the same in both Constraints.
              type: object
              x-kubernetes-preserve-unknown-fields: true
  targets:
    - target: admission.k8s.gatekeeper.sh
      code:
        - engine: Rego
          source:
            version: v1
            rego: {{ .Files.Get "rayward.rego" | toJson }}
