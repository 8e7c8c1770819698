apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  labels:
    app.kubernetes.io/name: NAME
    app.kubernetes.io/component: worker
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: NAME
  template:
    metadata:
      labels:
        app.kubernetes.io/name: NAME
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      serviceAccountName: NAME
      securityContext:
        runAsNonRoot: true
      containers:
        - name: worker
          image: registry.example.com/NAME:1.24.3
          args: [--queue, orders, --concurrency, "8"]
          ports:
            - name: http
              containerPort: 8080
          envFrom:
            - configMapRef:
                name: NAME
          env:
            - name: DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: NAME-database
                  key: url
          # Start-up reads the whole catalogue, so the probe waits.
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            initialDelaySeconds: 20
          resources:
            requests:
              cpu: 250m
              memory: 512Mi
            limits:
              memory: 1Gi
