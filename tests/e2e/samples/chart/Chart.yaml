apiVersion: v2
name: training
version: 0.1.0
