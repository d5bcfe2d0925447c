dbName: "{{ stateStoreDatabase }}"
