services:
  rada:
    build: .
    # Rada knows a machine by its name, which must outlive the container.
    hostname: rada
    init: true
    restart: unless-stopped
    ports: ["127.0.0.1:8765:8765"]
    volumes: ["home:/home/rada"]
    extra_hosts: ["host.docker.internal:host-gateway"]
    environment:
      RADA_MODEL_SERVERS: >-
        http://host.docker.internal:11434
        http://host.docker.internal:8080
        http://host.docker.internal:1234

volumes:
  home:
