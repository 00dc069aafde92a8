# Scraping is more frequent than Ceilometer's polling, as on most clouds, so each value is stored several times.
global: {scrape_interval: 2s}
scrape_configs:
  - job_name: ceilometer
    static_configs: [{targets: ["compute-aesni:9101", "compute-plain:9101"]}]
