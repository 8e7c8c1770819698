apiVersion: v1
kind: ConfigMap
metadata:
  name: NAME
data:
  LOG_LEVEL: info
  proxy.conf: |
    worker_processes 2;
    events {
      worker_connections 1024;
    }
    http {
      server {
        listen 8080;
        add_header Cache-Control "no-store";
        location / {
          proxy_pass http://127.0.0.1:9000;
          proxy_set_header Host $host;
        }
      }
    }
